import click

from tests.oracle.comparison import Survey, distinct_recipes


@click.command()
@click.option("--programs", default=500, show_default=True, help="How many different programs to check.")
@click.option("--seed", default=0, show_default=True)
def main(programs, seed):
    """Run generated programs, and print each way in which leaklint disagrees with what they do."""
    survey = Survey()
    for case in survey.run(distinct_recipes(programs, seed)):
        click.echo(case)
    click.echo(survey)
    raise SystemExit(bool(survey.cases))


main()
