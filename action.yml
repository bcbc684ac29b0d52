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
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install seenit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/seenit-venv"
        "$RUNNER_TEMP/seenit-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: seenit-

    - name: Run seenit
      shell: bash
      env:
        SEENIT_HOME: ${{ runner.temp }}/seenit-home
        SEENIT_GITHUB_TOKEN: ${{ inputs.token }}
        SEENIT_DRY_RUN: ${{ inputs.dry-run }}
        SEENIT_REVIEWER_URL: ${{ inputs.reviewer-url || env.SEENIT_REVIEWER_URL }}
        SEENIT_REVIEWER_MODEL: ${{ inputs.reviewer-model || env.SEENIT_REVIEWER_MODEL }}
        SEENIT_REVIEWER_KEY: ${{ inputs.reviewer-key || env.SEENIT_REVIEWER_KEY }}
      run: '"$RUNNER_TEMP/seenit-venv/bin/seenit" action'

    # A run that an issue or a comment started is not allowed to save a cache.
    - if: github.event_name != 'issues' && github.event_name != 'issue_comment'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/seenit-home
        key: seenit-${{ github.run_id }}-${{ github.run_attempt }}
