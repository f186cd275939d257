# Runs `runner gate` on ten jobs at once for each merge request. Copy it to .gitlab-ci.yml, or include it there. Replace
# OWNER/REPOSITORY and COMMIT with the location of runner.
variables:
  GATE_RUNNER_URL: https://github.com/OWNER/REPOSITORY
  GATE_RUNNER_COMMIT: COMMIT
  # More flags of `runner gate`, split at spaces. To require a gain: --sprt 0,5 --identical-pairs 0
  GATE_FLAGS: ""

.gate:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_STRATEGY: empty

# The folder `gate` passes from job to job. It holds runner, the run, and in `code` the last exit code that was an answer.
.gate-keep:
  extends: .gate
  artifacts:
    when: always
    expire_in: 1 week
    paths: [gate]
  cache:
    key: gate-$CI_MERGE_REQUEST_IID
    paths: [gate]
    when: always
    policy: push

gate-prepare:
  extends: .gate-keep
  needs: []
  variables:
    GIT_STRATEGY: fetch
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
  cache:
    policy: pull-push
  script:
    - |
      if [ "$(cat gate/runner-commit 2>/dev/null)" != "$GATE_RUNNER_COMMIT" ]; then
        source=$(mktemp -d)
        git clone --quiet "$GATE_RUNNER_URL" "$source"
        git -C "$source" checkout --quiet "$GATE_RUNNER_COMMIT"
        rm -rf gate
        bash "$source/install/install.sh" gate
        echo "$GATE_RUNNER_COMMIT" > gate/runner-commit
      fi
    # A pipeline for the same two trees and flags goes on from the games in the cache.
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      test="$(git rev-parse "$base^{tree}" "HEAD^{tree}") $GATE_FLAGS"
      if [ "$(cat gate/test 2>/dev/null)" != "$test" ]; then
        rm -rf gate/run gate/test
        code=0
        gate/bin/runner gate --base "$base" --candidate HEAD $GATE_FLAGS --prepare --out gate/run || code=$?
        case $code in 0 | 1 | 3) ;; *) exit "$code" ;; esac
        echo "$code" > gate/code
        echo "$test" > gate/test
      fi

.gate-shard:
  extends: .gate
  parallel: 10
  allow_failure: true
  artifacts:
    when: always
    expire_in: 1 day
    paths: [gate-parts]
  script:
    - mkdir -p gate-parts
    - |
      if [ "$(cat gate/code)" = 3 ]; then
        gate/bin/runner shard gate/run "$CI_NODE_INDEX/$CI_NODE_TOTAL" --max-time "$WAVE_TIME" --out "gate-parts/part-$CI_JOB_ID"
      fi

# A failed gate ends the pipeline here. After a pass, the later jobs start and find nothing to do.
.gate-merge:
  extends: .gate-keep
  script:
    - |
      code=$(cat gate/code)
      if [ "$code" = 3 ]; then
        code=0
        gate/bin/runner merge gate/run $(ls -d gate-parts/* 2>/dev/null) $LAST || code=$?
        case $code in 0 | 1 | 3) echo "$code" > gate/code ;; esac
      else
        cat gate/run/gate.md
      fi
      if [ "$code" != 3 ] || [ -n "$LAST" ]; then exit "$code"; fi
  variables:
    LAST: ""
  artifacts:
    reports:
      junit: gate/run/junit.xml

# A pipeline cannot loop. Keep each wave well within the project's job timeout, which is an hour by default.
gate-shard-1: { extends: .gate-shard, needs: [gate-prepare], variables: { WAVE_TIME: 1m } }
gate-merge-1: { extends: .gate-merge, needs: [gate-prepare, gate-shard-1] }
gate-shard-2: { extends: .gate-shard, needs: [gate-merge-1], variables: { WAVE_TIME: 5m } }
gate-merge-2: { extends: .gate-merge, needs: [gate-merge-1, gate-shard-2] }
gate-shard-3: { extends: .gate-shard, needs: [gate-merge-2], variables: { WAVE_TIME: 15m } }
gate-merge-3: { extends: .gate-merge, needs: [gate-merge-2, gate-shard-3] }
gate-shard-4: { extends: .gate-shard, needs: [gate-merge-3], variables: { WAVE_TIME: 30m } }
gate-verdict: { extends: .gate-merge, needs: [gate-merge-3, gate-shard-4], variables: { LAST: --last } }
