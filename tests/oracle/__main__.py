import click

from tests.oracle.comparison import Survey, distinct_recipes


@click.command()
@click.option("--programs", default=500, show_default=True, help="How many different programs to check.")
@click.option("--seed", default=0, show_default=True)
@click.option("--staged", is_flag=True, help="Cut each into scripts that are joined by files and settings.")
def main(programs, seed, staged):
    """Run generated programs, and print each way in which leaklint disagrees with what they do."""
    survey = Survey()
    for case in survey.run(distinct_recipes(programs, seed, staged)):
        click.echo(case)
    click.echo(survey)
    raise SystemExit(bool(survey.cases))


main()
