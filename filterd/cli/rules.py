from pathlib import Path
from typing import Annotated

import typer

from filterd.cli import options
from filterd.cli.terminal import printable

app = typer.Typer(help="The operator's rules, which overrule the model.", no_args_is_help=True)


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="A TOML file of rules.")],
    model: options.ModelFile = None,
    config: options.ConfigFile = None,
) -> None:
    """Read rules as the daemon would, and list them. Exits with 1 if it would refuse them."""
    from filterd.policy.policy import Policy
    from filterd.settings import load_settings

    rulebook = Policy.from_settings(load_settings(config, model=model, rules=file)).arbiter.rulebook
    lines = [f"{file} is valid: rules {rulebook.id}. The first rule that matches decides."]
    for number, rule in enumerate(rulebook.rules, 1):
        conditions = (f"{name} ({len(listed):,})" for name, listed in rule.conditions.items())
        action = "allow" if rule.allows else "block"
        lines.append(f"{number:3}. {rule.name}: {action} by {' AND '.join(conditions)}")
    if rulebook.thresholds:
        lines.append(f"Thresholds for kinds: {', '.join(rulebook.thresholds)}")
    if rulebook.channels:
        lines.append(f"Thresholds for channels: {', '.join(rulebook.channels)}")
    print(printable("\n".join(lines)))
