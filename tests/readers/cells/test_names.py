import numpy as np

from omicsieve.readers.cells.names import about_samples


def test_names_about_samples_are_the_same_among_few_and_many():
    about = ["Sample ID", "patient_no", "Batch", "Größe", "my  Role"]
    features = ["TP53", "IDS", "Größen", "classé", "sampler"]
    roles, genes = ["größe", "My role"], [f"g{j}" for j in range(2000)]
    for others in (features, features + genes):
        found = about_samples(about + others, roles)
        assert np.flatnonzero(found).tolist() == list(range(len(about)))
