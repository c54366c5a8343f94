"""Why types matter: what padding costs, and two nodes that only a relation tells apart."""
