name: seenit
description: Answers a new issue with its likely duplicates and the workarounds that helped there.
branding:
  icon: eye
  color: blue

inputs:
  token:
    description: A token that may write to issues and read .github/seenit.yml.
    default: ${{ github.token }}
  dry-run:
    description: Set to true to post nothing.
    default: "false"
  reviewer-url:
    description: An OpenAI-compatible server for a second opinion. Parts of issues are sent to it.
  reviewer-model:
    description: The model to ask there.
  reviewer-key:
    description: Its key. Give it from a secret.

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    # hashFiles sees only the workspace. A virtualenv works only in its own place, and with its own Python.
    - id: packages
      name: Name the packages' cache
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        digest=$(echo "$PYTHON $RUNNER_TEMP" | cat - "$GITHUB_ACTION_PATH/action-requirements.txt" |
          "$PYTHON" -I -c 'import hashlib, sys; print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())')
        echo "key=packages-for-seenit-$RUNNER_OS-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"

    - id: cached
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/seenit-venv
        key: ${{ steps.packages.outputs.key }}

    # Nothing is resolved or built, so nothing unpinned runs. Python compiles only the modules that seenit imports.
    - id: install
      name: Install the packages
      if: steps.cached.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv --clear "$RUNNER_TEMP/seenit-venv"
        "$RUNNER_TEMP/seenit-venv/bin/pip" install --quiet --disable-pip-version-check \
          --no-deps --only-binary :all: --no-compile --requirement "$GITHUB_ACTION_PATH/action-requirements.txt"

    - uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: seenit-

    # -P keeps the workspace off the import path. With exec, seenit itself is told when the run is cancelled.
    - id: seenit
      name: Run seenit
      shell: bash
      env:
        SEENIT_HOME: ${{ runner.temp }}/seenit-home
        SEENIT_GITHUB_TOKEN: ${{ inputs.token }}
        SEENIT_DRY_RUN: ${{ inputs.dry-run }}
        SEENIT_REVIEWER_URL: ${{ inputs.reviewer-url || env.SEENIT_REVIEWER_URL }}
        SEENIT_REVIEWER_MODEL: ${{ inputs.reviewer-model || env.SEENIT_REVIEWER_MODEL }}
        SEENIT_REVIEWER_KEY: ${{ inputs.reviewer-key || env.SEENIT_REVIEWER_KEY }}
      run: PYTHONPATH="$GITHUB_ACTION_PATH" exec "$RUNNER_TEMP/seenit-venv/bin/python" -P -m bot action

    # After a failure too, if seenit has left the folder fit for anyone to read.
    # A run that an issue, a discussion or a comment started is not allowed to save a cache, and never sets may-save.
    - if: always() && steps.seenit.outputs.may-save == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-${{ github.run_id }}-${{ github.run_attempt }}

    - if: >-
        always() && steps.install.outcome == 'success' &&
        !github.event.issue && !github.event.discussion
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/seenit-venv
        key: ${{ steps.packages.outputs.key }}
