name: Install runner
description: Puts runner on PATH, from the release that has this action's source, or else by building that source

inputs:
  repository:
    description: >-
      The OWNER/NAME whose releases to download. By default it is the action's own repository, or git's origin if the
      action is used from a checkout

outputs:
  program:
    description: The full path of runner
    value: ${{ steps.download.outputs.program }}

runs:
  using: composite
  steps:
    - name: Download runner
      id: download
      shell: bash
      env:
        RELEASE_REPOSITORY: ${{ inputs.repository || github.action_repository }}
      run: |
        bash "$GITHUB_ACTION_PATH/install.sh" --download

    - name: Restore runner
      id: restore
      if: steps.download.outputs.cache-key
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/chess-runner
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build runner
      id: build
      if: steps.download.outputs.cache-key && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        bash "$GITHUB_ACTION_PATH/install.sh" --build

    # Saved now, since a job that fails would save nothing at its end.
    - name: Save runner
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/chess-runner
        key: ${{ steps.download.outputs.cache-key }}
