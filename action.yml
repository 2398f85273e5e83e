name: leaklint
description: Find train/test leakage in Python scripts and notebooks, and annotate the pull request
branding:
  icon: droplet
  color: blue

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  baseline:
    description: Fail only on findings that this file does not record
    default: ""
  since:
    description: Fail only on findings that touch or come from changes since this git ref (needs fetch-depth 0)
    default: ""
  args:
    description: Further options, separated by white space
    default: ""
  summary:
    description: Whether to add the findings to the job summary
    default: "true"
  sarif-file:
    description: Also write a SARIF report to this file
    default: ""
  python-version:
    description: The Python that runs leaklint; the job's own Python is left as it is
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # `-I` keeps the checkout off the import path, where a `venv.py` or `pip.py` of its own would be run.
    - name: Install leaklint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$RUNNER_TEMP"
        unset PYTHONPATH  # pip starts further Pythons
        "$PYTHON" -I -m venv --without-pip "$RUNNER_TEMP/leaklint"
        "$PYTHON" -I -m pip --python "$RUNNER_TEMP/leaklint" install --quiet "$GITHUB_ACTION_PATH"

    # Inputs arrive as variables, so that a branch or file name is never read as shell code.
    - name: Run leaklint
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASELINE: ${{ inputs.baseline }}
        SINCE: ${{ inputs.since }}
        ARGS: ${{ inputs.args }}
        SUMMARY: ${{ inputs.summary }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        scripts="$RUNNER_TEMP/leaklint/bin"
        if [ "$RUNNER_OS" = Windows ]; then scripts="$RUNNER_TEMP/leaklint/Scripts"; fi

        read -r -a options <<< "--force-exclude ${ARGS//$'\n'/ }"
        if [ -n "$BASELINE" ]; then options+=(--baseline "$BASELINE"); fi
        if [ -n "$SINCE" ]; then options+=(--since "$SINCE"); fi
        options+=(--)
        while read -r path; do
          if [ -n "$path" ]; then options+=("$path"); fi
        done <<< "$PATHS"

        # The reports after the first come from the cache. The worst status is the step's.
        worst=0
        report() {
          local status=0
          "$scripts/python" -I -m leaklint "$@" "${options[@]}" || status=$?
          if [ "$status" -gt "$worst" ]; then worst=$status; fi
        }
        report --format github
        if [ "$SUMMARY" = true ]; then report --format markdown >> "$GITHUB_STEP_SUMMARY"; fi
        if [ -n "$SARIF_FILE" ]; then report --format sarif --output-file "$SARIF_FILE"; fi
        exit "$worst"
