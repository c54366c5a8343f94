"""Link prediction: triple scores, splits, negatives and ranks.

In the examples, `graph` is the shop, `model` a link model of its relation `purchase`, `split` is
`model.split`, `embedding` is `model.embedding()`, and `edge` is one of the test edges.
"""
