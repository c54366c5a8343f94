from playwright.sync_api import expect

from hetviz.topics.choosing.comparison import precomputed


def test_a_precomputed_comparison_shows_at_once(app):
    app.open("choosing").press("See the real papers")
    means = app.page.locator("[data-slot=models] .count b").all_inner_texts()
    assert means == [f"{row.mean:.1%}" for row in precomputed("vis").models()]
    assert "precomputed" in app.text(".answer")


def test_a_cell_of_the_matrix_lists_its_mistakes_after_a_reload_and_on_a_phone(app):
    app.open("training?graph=generated-200&epochs=2").press("Start training")
    expect(app.page.locator("[data-accuracy]")).to_be_visible()
    app.settle().tab("Mistakes").page.locator(".confusion button").first.dblclick()
    app.settle().page.set_viewport_size({"width": 390, "height": 800})
    app.page.reload()
    (count,) = app.settle().numbers(".confusion [aria-pressed=true]")
    assert app.page.locator(".mistakes tbody tr").count() == min(count, 8)
    assert sum(app.numbers(".confusion tbody td")) == 40
    box = app.page.locator(".confusion").bounding_box()
    assert box["x"] + box["width"] <= 390
