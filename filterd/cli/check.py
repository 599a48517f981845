import sys
from typing import TYPE_CHECKING, Annotated

import typer

from filterd.cli import options
from filterd.cli.terminal import printable

if TYPE_CHECKING:
    from filterd.model.explanation import Explanation
    from filterd.policy.decision import Decision

_PARTS_SHOWN = 12


def check(
    text: Annotated[str, typer.Argument(help="The message.")],
    model: options.ModelFile = None,
    rules: options.RulesFile = None,
    pass_categories: options.PassCategories = None,
    config: options.ConfigFile = None,
    sender: Annotated[str | None, typer.Option(help="Its sender, for the rules.")] = None,
    recipient: Annotated[str | None, typer.Option(help="Its recipient, for the rules.")] = None,
    channel: Annotated[str | None, typer.Option(help="Its channel, for the rules.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with every part.")] = False,
) -> None:
    """Decide one message, and show why."""
    import msgspec

    from filterd.policy.message import Message
    from filterd.policy.policy import Policy
    from filterd.settings import load_settings

    settings = load_settings(config, model=model, rules=rules, pass_categories=pass_categories)
    policy = Policy.from_settings(settings)
    [decision] = policy.decide_now([Message(text, None, sender, recipient, channel)])
    explanation = policy.model.explain(text)
    if json:
        answer = msgspec.to_builtins(decision) | {"explanation": explanation}
        sys.stdout.buffer.write(msgspec.json.encode(answer) + b"\n")
    else:
        print(printable("\n".join(_report(decision, explanation))))


def _report(decision: "Decision", explanation: "Explanation") -> list[str]:
    action: str = "pass, flagged for review" if decision.review else decision.action
    if decision.shadow == "block":
        action = "pass, but block outside shadow mode"
    category = f", {decision.category}" if decision.category else ""
    lines = [f"{action}: score {decision.score:.3f}{category} (reason: {decision.reason})"]
    if explanation.window is not None:
        lines += ["", f"Judged by its worst window: {explanation.window}"]
    if parts := explanation.parts:
        lines += ["", "Log-odds, towards spam (+) or ham (-):"]
        for part in parts[:_PARTS_SHOWN]:
            pattern = f", {part.source}" if part.source in ("association", "hypernym") else ""
            lines.append(f"  {part.log_odds:+6.2f}  {part.text}{pattern}")
        if rest := parts[_PARTS_SHOWN:]:
            lines.append(
                f"  {sum(part.log_odds for part in rest):+6.2f}  {len(rest)} smaller parts"
            )
        lines.append(f"  {sum(part.log_odds for part in parts):+6.2f}  in all")
    if decision.category:
        lines += ["", "Kinds:", *(f"  {p:6.3f}  {kind}" for kind, p in explanation.kinds.items())]
    return lines
