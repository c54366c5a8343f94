from hetviz.topics.choosing.comparison import precomputed


def test_a_precomputed_comparison_shows_at_once(app):
    app.open("choosing").press("See the real papers")
    means = app.page.locator("[data-slot=models] .count b").all_inner_texts()
    assert means == [f"{row.mean:.1%}" for row in precomputed("vis").models()]
    assert "precomputed" in app.text(".answer")
