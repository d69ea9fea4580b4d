"""Running the models, and caching what they give: sentence vectors, entailment and tags. Imports `reading`."""
