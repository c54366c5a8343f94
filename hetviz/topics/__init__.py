"""A folder for each chapter: what it computes, and its figures, which only draw."""
