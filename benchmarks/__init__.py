"""Run each as `python -m benchmarks.NAME`, with CORPORA_DIR set. They print Markdown."""
