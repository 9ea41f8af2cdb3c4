import json
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from collector.policy.rules import PolicyError, validate_policy
from dashboard.rules import drafts, production, profiles
from dashboard.rules.models import Policy
from dashboard.server.command import ServerCommand
from dashboard.trail import log

MAX_FILE_BYTES = 1024 * 1024
CHOICES = ("on_failure", "severity", "action", "effect", "at_most", "zones", "how", "names")


class Command(ServerCommand):
    help = "Publish a built-in profile, or move the policy to and from a file."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        use = verbs.add_parser("use", help="publish a profile's rules as shipped, beside your own")
        use.add_argument("profile", type=str.lower, choices=drafts.PROFILES)
        load = verbs.add_parser("import", help="make a policy file the draft")
        load.add_argument("file", type=Path)
        load.add_argument("--publish", action="store_true", help="and publish it")
        verbs.add_parser("export", help="print the published policy")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        if verb == "export":
            self.stdout.write(json.dumps(Policy.objects.latest().read(), indent=2))
        elif verb == "use":
            self.use(options["profile"])
        else:
            self.load(options["file"], publish=options["publish"])

    def use(self, profile: str) -> None:
        try:
            adoption = profiles.use_profile(profile, actor=log.COMMAND_LINE)
        except drafts.Conflict:
            raise CommandError("The draft has changes. Publish or discard them first.") from None
        if adoption.reset:
            self.stdout.write(f"Now as shipped: {', '.join(adoption.reset)}.")
        for old, new in adoption.renamed.items():
            self.stdout.write(f"Your own rule {old} is now {new}: a built-in rule has its id.")
        self.stdout.write(f"Published {adoption.policy}.")

    def load(self, path: Path, *, publish: bool) -> None:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise CommandError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB.")
        actor, result = log.COMMAND_LINE, "It is the draft now. Publish it on the rules page."
        try:
            with log.writing():
                typed = json.loads(data, object_hook=with_plain_choices)
                drafts.replace_draft(completed(typed), source=path.name, actor=actor)
                if publish:
                    policy = drafts.publish_draft(note=f"From {path.name}"[:200], actor=actor)
                    result = f"Published {policy}."
        except PolicyError as error:
            raise CommandError(f"{path} is not a Hookwatch policy. {error}") from None
        except (ValueError, RecursionError) as error:
            raise CommandError(f"{path} is not valid JSON: {error}") from None
        if "production" not in typed:
            self.stdout.write(f'{path} has no "production", so that list stays as it was.')
        self.stdout.write(result)


def completed(typed: Any) -> dict[str, Any]:
    """The policy that a file means. Its production list is read as the form's is."""
    if isinstance(typed, dict):
        typed = {"production": drafts.draft_policy()["production"]} | typed
    validate_policy(typed)
    return {**typed, "production": production.read_names("\n".join(typed["production"]))}


def with_plain_choices(typed: dict[str, Any]) -> dict[str, Any]:
    """A file that was written by hand may say "Block" for "block"."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [plain(item) for item in value]
        return value.strip().lower() if isinstance(value, str) else value

    return {key: plain(value) if key in CHOICES else value for key, value in typed.items()}
