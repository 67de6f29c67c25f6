"""Solve MiniWoB++ tasks from Porthole's replies alone. usage: miniwob.py [SEEDS [TASK...]]"""

import sys
import time

from rig import Reader, installed, porthole, site
from solvers import SOLVERS

# Starts an episode, hides the score board, and posts the page's own verdict.
EPISODE = """<style>#reward-display, #click-canvas { display: none !important; }</style><script>
addEventListener('load', () => {
  core.EPISODE_MAX_TIME = 6e5; Math.seedrandom(%d); core.startEpisodeReal();
  const end = core.endEpisode;
  core.endEpisode = (...verdict) => { end(...verdict); navigator.sendBeacon('/', WOB_RAW_REWARD_GLOBAL); };
});</script>"""


def main(seeds: int, tasks: list[str]) -> bool:
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "py", "miniwob==1.1.0"]
    pages = installed("py/miniwob/html", *install)

    def episode(address: str) -> str | None:
        path, _, seed = address.removeprefix("/wob/").partition("?seed=")
        return (pages / path).read_text() + EPISODE % int(seed) if seed else None

    solved = 0
    with site({"wob": pages}, episode) as served, porthole() as server:
        for task in tasks:
            wins, calls = 0, 0
            for seed in range(seeds):
                served.reports.clear()
                reader = Reader(server)
                reader.open(f"{served.url}/wob/miniwob/{task}.html?seed={seed}")
                try:
                    SOLVERS[task](reader)
                except (LookupError, ValueError, StopIteration) as error:
                    reader.replies.append(repr(error))
                for _ in range(100):
                    time.sleep(0 if served.reports else 0.01)
                wins, calls = wins + (served.reports == [1]), calls + len(reader.replies)
                if served.reports != [1]:
                    print(f"FAIL {task} {seed} {served.reports}", *reader.replies, sep="\n", file=sys.stderr)
            print(f"{task:26} {wins} of {seeds}, {calls / seeds:.1f} calls", flush=True)
            solved += wins == seeds
    print(f"{solved} of {len(tasks)} tasks solved on all {seeds} seeds")
    return solved == len(tasks)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 10, sys.argv[2:] or list(SOLVERS)))
