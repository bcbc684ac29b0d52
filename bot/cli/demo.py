"""`seenit demo`."""

import signal
import sys

import click

from bot.cli.check import show_answer
from bot.cli.terminal import say
from bot.hosting.demo import run_demo
from bot.hosting.processes import listen, port_of
from bot.store import answers
from bot.store.tables import Answer
from training_data.records import Issue
from training_data.sample import REPOSITORY


@click.command()
@click.option("--web", is_flag=True, help="Also open the pages on the sample, on this machine only.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port for --web. Default: any free one.")
def demo(web: bool, port: int) -> None:
    """Run a fictional tracker through the webhook, the worker and the comment.

    It needs no token and no network, and leaves nothing behind.
    """
    with run_demo() as result:
        new = len(result.answered)
        say(f"{REPOSITORY} is a fictional tracker with {result.earlier} issues. {new} new ones arrive.\n")
        for issue, answer in result.answered:
            _show(issue, answer)
        (first, _), *later = result.release_day
        say(f"Then a release breaks something, and {len(later) + 1} people report it.", bold=True)
        say(f"A maintainer answers #{first.number}, and seenit edits its comments on the others. Here is the last:\n")
        _show(*later[-1])
        say("Try your own repository. It needs a token in GH_TOKEN, and posts nothing:\n", bold=True)
        say("    seenit backtest OWNER/NAME --last 500 --html report.html\n")
        if web:
            server = listen(result.app, "127.0.0.1", port)
            address = f"http://127.0.0.1:{port_of(server)}/"
            say(f"The pages are at {address} and the password is {result.password} (Ctrl-C stops them).", bold=True)
            if sys.stdout.isatty():
                click.launch(address)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            server.run()


def _show(issue: Issue, answer: Answer) -> None:
    if verdict := answers.verdict_of(answer):
        show_answer(issue, verdict, answer.body)
