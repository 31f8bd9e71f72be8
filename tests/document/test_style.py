from omicsieve.document.style import short_apart


def test_long_labels_stay_apart():
    labels = [f"Subtype number {k} (poorly differentiated)" for k in range(10)] + ["normal"]
    shown = short_apart(labels, 16)
    assert len(set(shown)) == 11
    assert (shown[3], shown[10], max(map(len, shown))) == ("… number 3 (poo…", "normal", 16)
