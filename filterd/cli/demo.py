import time
from collections import Counter

_ROUNDS = 5000


def demo() -> None:
    """Send sample messages through the daemon, on a Kafka broker inside this process."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from filterd.stream.demo import SAMPLES, running_demo

    console = Console(highlight=False)
    console.print("Starting an embedded Kafka broker and the daemon.")
    console.print("The first run compiles the scorer, which takes a little longer.", style="dim")
    with running_demo() as gateway:
        table = Table(
            "Decision",
            Column("Score", justify="right"),
            "Category",
            Column("Message", overflow="fold"),
            box=None,
        )
        for text, decision in zip(SAMPLES, gateway.ask(SAMPLES), strict=True):
            if decision.review:
                verdict = Text("pass, review", "yellow")
            else:
                verdict = Text(decision.action, "red" if decision.action == "block" else "green")
            table.add_row(verdict, f"{decision.score:.3f}", decision.category, Text(text))
        console.print("", table, "", sep="\n")

        began = time.perf_counter()
        actions = Counter(decision.action for decision in gateway.ask(SAMPLES * _ROUNDS))
        seconds = time.perf_counter() - began
    console.print(
        f"Then {actions.total():,} copies: {actions['block']:,} blocked and "
        f"{actions['pass']:,} passed, at {actions.total() / seconds:,.0f} messages a second.",
        soft_wrap=True,
    )
    console.print("The gateway, the broker and the daemon shared one process.", style="dim")
    console.print('\nNext: filterd check "any text", or filterd run --brokers HOST:PORT')
