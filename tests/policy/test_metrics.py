import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import CollectorRegistry, Histogram

from filterd.policy.metrics import BatchHistogram


@given(st.lists(st.lists(st.sampled_from([0, 0.25, 0.375, 0.5, 1, 8]))))
def test_a_batch_histogram_equals_the_library_s(batches):
    ours, theirs = CollectorRegistry(), CollectorRegistry()
    batched = BatchHistogram("h", "", [0.25, 0.5, 1], ours)
    single = Histogram("h", "", buckets=[0.25, 0.5, 1], registry=theirs)
    for batch in batches:
        batched.observe(np.array(batch, dtype=float))
        for value in batch:
            single.observe(value)
    (got,), (expected,) = ours.collect(), theirs.collect()
    assert got.samples == [sample for sample in expected.samples if sample.name != "h_created"]
