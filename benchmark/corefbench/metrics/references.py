"""BibTeX for the metrics."""

MUC = """
@inproceedings{vilain-etal-1995-model,
  author = {Vilain, Marc and Burger, John and Aberdeen, John and Connolly, Dennis and Hirschman,
    Lynette},
  title = {A Model-Theoretic Coreference Scoring Scheme},
  booktitle = {Proceedings of the 6th Message Understanding Conference},
  pages = {45--52},
  year = {1995},
}
"""

BCUB = """
@inproceedings{bagga-baldwin-1998-algorithms,
  author = {Bagga, Amit and Baldwin, Breck},
  title = {Algorithms for Scoring Coreference Chains},
  booktitle = {The First International Conference on Language Resources and Evaluation Workshop
    on Linguistics Coreference},
  pages = {563--566},
  year = {1998},
}
"""

CEAF = """
@inproceedings{luo-2005-coreference,
  author = {Luo, Xiaoqiang},
  title = {On Coreference Resolution Performance Metrics},
  booktitle = {Proceedings of {HLT-EMNLP}},
  pages = {25--32},
  year = {2005},
}
"""

BLANC = """
@article{recasens-hovy-2011-blanc,
  author = {Recasens, Marta and Hovy, Eduard},
  title = {{BLANC}: Implementing the {R}and Index for Coreference Evaluation},
  journal = {Natural Language Engineering},
  volume = {17},
  number = {4},
  pages = {485--510},
  year = {2011},
}
@inproceedings{luo-etal-2014-extension,
  author = {Luo, Xiaoqiang and Pradhan, Sameer and Recasens, Marta and Hovy, Eduard},
  title = {An Extension of {BLANC} to System Mentions},
  booktitle = {Proceedings of the 52nd Annual Meeting of the Association for Computational
    Linguistics},
  year = {2014},
}
"""

LEA = """
@inproceedings{moosavi-strube-2016-coreference,
  author = {Moosavi, Nafise Sadat and Strube, Michael},
  title = {Which Coreference Evaluation Metric Do You Trust? {A} Proposal for a Link-based
    Entity Aware Metric},
  booktitle = {Proceedings of the 54th Annual Meeting of the Association for Computational
    Linguistics (Volume 1: Long Papers)},
  pages = {632--642},
  doi = {10.18653/v1/P16-1060},
  year = {2016},
}
"""

CONLL = """
@inproceedings{pradhan-etal-2012-conll,
  author = {Pradhan, Sameer and Moschitti, Alessandro and Xue, Nianwen and Uryupina, Olga and
    Zhang, Yuchen},
  title = {{CoNLL}-2012 Shared Task: Modeling Multilingual Unrestricted Coreference in
    {OntoNotes}},
  booktitle = {Proceedings of the Joint Conference on {EMNLP} and {CoNLL}: Shared Task},
  pages = {1--40},
  year = {2012},
}
@inproceedings{pradhan-etal-2014-scoring,
  author = {Pradhan, Sameer and Luo, Xiaoqiang and Recasens, Marta and Hovy, Eduard and Ng,
    Vincent and Strube, Michael},
  title = {Scoring Coreference Partitions of Predicted Mentions: A Reference Implementation},
  booktitle = {Proceedings of the 52nd Annual Meeting of the Association for Computational
    Linguistics (Volume 2: Short Papers)},
  pages = {30--35},
  year = {2014},
}
"""

MATCHING = r"""
@inproceedings{zabokrtsky-etal-2023-findings,
  author = {{\v{Z}}abokrtsk{\'y}, Zden{\v{e}}k and Konopik, Miloslav and Nedoluzhko, Anna and
    Nov{\'a}k, Michal and Ogrodniczuk, Maciej and Popel, Martin and Prazak, Ondrej and Sido,
    Jakub and Zeman, Daniel},
  title = {Findings of the Second Shared Task on Multilingual Coreference Resolution},
  booktitle = {Proceedings of the {CRAC} 2023 Shared Task on Multilingual Coreference
    Resolution},
  pages = {1--18},
  doi = {10.18653/v1/2023.crac-sharedtask.1},
  year = {2023},
}
"""

ERROR_KINDS = """
@inproceedings{kummerfeld-klein-2013-error,
  author = {Kummerfeld, Jonathan K. and Klein, Dan},
  title = {Error-Driven Analysis of Challenges in Coreference Resolution},
  booktitle = {Proceedings of the 2013 Conference on Empirical Methods in Natural Language
    Processing},
  year = {2013},
}
"""
