"""The one thing that destroys: taking a document's words out of everything that holds them."""
