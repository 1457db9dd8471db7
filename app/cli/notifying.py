"""The command that tries a spec's notifications."""

from pathlib import Path

from eigenrank.cli.group import load_any, main, say, spec_argument
from eigenrank.messages.errors import EigenrankError, SpecError


@main.command()
@spec_argument
def notify(spec: Path) -> None:
    """Send a test message to each channel that the spec names under notify."""
    from eigenrank.tasks.notification.channels import channels_of
    from eigenrank.tasks.notification.notices import Message, texts_of

    settings = load_any(spec)
    if not settings.notify:
        raise SpecError(f"{spec} has no key notify. Add notify: {{url_env: NOTIFY_URLS}}.")
    text, failures = texts_of(settings), []
    for channel in channels_of(settings.notify):
        if channel.send(Message(f"{' '.join(settings.name.split())}: {text('trial')}", text("trial_body"))):
            say(f"Sent to {channel.name}.")
        else:
            failures.append(channel.failure(settings.notify))
    if failures:
        raise EigenrankError("\n".join(failures))
