"""The usual baseline: cluster the articles by TF-IDF, and join the mentions that share a stem."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from evgraph.across.profiles import Profile
from evgraph.across.terms import Bags, Frequencies, cosines
from evgraph.document import Document

LEAST_LIKENESS = 0.2  # the mean cosine within a cluster, chosen on ECB+ dev and GVC dev


def baseline_events(articles: Sequence[Profile]) -> list[Document]:
    known = Frequencies()
    for article in articles:
        known.add(article.counted_terms)
    bags = Bags.joined([article.article_bags["words"] for article in articles])
    distances = squareform((1 - np.nan_to_num(cosines(bags, bags, known))).clip(0), checks=False)
    clusters = (
        fcluster(linkage(distances, "average"), 1 - LEAST_LIKENESS, "distance")
        if len(distances)
        else [1]
    )
    return [
        replace(
            article.document,
            mentions=[
                replace(mention, event=f"{cluster} {stem}")
                for mention, stem in zip(article.mentions, article.notes.stems, strict=True)
            ],
        )
        for article, cluster in zip(articles, clusters, strict=True)
    ]
