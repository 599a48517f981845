"""Markdown tables, printed a row at a time so that a long run shows its progress."""


def start_table(title: str, caption: str, *headings: str) -> None:
    print(f"\n### {title}\n\n{caption}\n")
    print_row(*headings)
    print("|---" + "|--:" * (len(headings) - 1) + "|")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
