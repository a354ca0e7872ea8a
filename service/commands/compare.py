"""`pitchwire compare`"""

from pathlib import Path

import click

from ...models.errors import InputError
from ..progress import tracked


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder for results.")
def compare(folders: tuple[Path, ...], out: Path) -> None:
    """Compare how teams play, half by half.

    Each DIR is a folder from `analyze`, for one match or a season. Writes compare.html, similarity.json and
    fingerprints.json.
    """
    from ...analysis.compare import MAX_MATCHES, compare_matches
    from ...analysis.folder import AnalysisFolder
    from ...analysis.reports.compare import COMPARE_REPORT, write_compare_report

    found = AnalysisFolder.find(folders)
    if len(found) > MAX_MATCHES:
        raise InputError(f"{len(found):,} matches are more than the limit of {MAX_MATCHES:,} for one comparison")
    with tracked(found, len(found), "Reading matches") as matches:
        comparison = compare_matches(matches)
    out.mkdir(parents=True, exist_ok=True)
    comparison.write(out)
    write_compare_report(out / COMPARE_REPORT, comparison)

    click.echo(f"{len(comparison.fingerprints)} team-halves of {len(comparison.teams)} teams")
    for measure, has_data in comparison.results["has_data"].items():
        recognised, notes = comparison.results["recognised"][measure]["any_match"], []
        if recognised["of"]:
            notes.append(f"the nearest half is the same team's for {recognised['same_team']} of {recognised['of']}")
        if missing := has_data.count(False):
            notes.append(f"{missing} halves show too little of the players and the ball")
        if notes:
            click.echo(f"  {measure}: {'; '.join(notes)}")
    click.echo(f"Report: {out / COMPARE_REPORT}")
