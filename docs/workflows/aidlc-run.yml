# Works on issues with `aidlc run`, one job each, and opens a draft for each one that reaches its gate.
# Copy it to .github/workflows/. docs/queue.md in the aidlc package says what it needs.
name: aidlc run

on:
  workflow_dispatch:
    inputs:
      tickets:
        description: Issue numbers, such as "12 15 19"
        required: true

permissions: {}

env:
  BASE: ${{ github.event.repository.default_branch }}

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      tickets: ${{ steps.numbers.outputs.tickets }}
    steps:
      - id: numbers
        name: Accept numbers only
        env:
          TICKETS: ${{ inputs.tickets }}
        run: |
          tickets="$(jq -nc 'env.TICKETS | [scan("[^\\s,#]+")]
            | if length > 0 and length <= 100 and all(test("^[1-9][0-9]{0,8}$")) then unique
              else error("Give 1 to 100 issue numbers.") end')"
          echo "tickets=$tickets" >> "$GITHUB_OUTPUT"

  # An agent acts here on text that anyone may have written, so this job's token can only read.
  work:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 75
    permissions:
      contents: read
      issues: read
    strategy:
      fail-fast: false
      max-parallel: 3
      matrix:
        ticket: ${{ fromJSON(needs.plan.outputs.tickets) }}
    env:
      TICKET: ${{ matrix.ticket }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install the project, whose lock file pins aidlc, and the host
        run: |
          npm ci
          npm install --global @anthropic-ai/claude-code@2.1.358
      - name: Have the host apply the permissions in .claude/settings.json
        run: |
          jq -n '{projects: {(env.GITHUB_WORKSPACE): {hasTrustDialogAccepted: true}}}' > "$HOME/.claude.json"
      - name: Work on the ticket
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
        run: node_modules/.bin/aidlc run "$TICKET" --host claude-code --minutes 60 --budget 10
      - name: Pack the branch and its description
        run: |
          aidlc="$GITHUB_WORKSPACE/node_modules/.bin/aidlc"
          "$aidlc" run --list --json > "$RUNNER_TEMP/queue.json"
          cd "$(jq -r '.tickets[0].worktree' "$RUNNER_TEMP/queue.json")"
          git add --all
          git -c 'user.name=github-actions[bot]' -c 'user.email=41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "Work on #$TICKET"
          mkdir "$RUNNER_TEMP/work"
          git bundle create --quiet "$RUNNER_TEMP/work/branch.bundle" "origin/$BASE..HEAD"
          "$aidlc" pr --dry-run --json > "$RUNNER_TEMP/work/pull.json"
      - uses: actions/upload-artifact@v4
        with:
          name: ticket-${{ matrix.ticket }}
          path: ${{ runner.temp }}/work
          retention-days: 7

  # This job can write, so it runs nothing of the project's or the agent's. It fails for a ticket whose work failed.
  draft:
    needs: [plan, work]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    strategy:
      fail-fast: false
      matrix:
        ticket: ${{ fromJSON(needs.plan.outputs.tickets) }}
    env:
      BRANCH: aidlc/issue-${{ matrix.ticket }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ticket-${{ matrix.ticket }}
          path: ${{ runner.temp }}/work
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Push the branch and open a draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git fetch --quiet "$RUNNER_TEMP/work/branch.bundle" HEAD
          git push --quiet origin "FETCH_HEAD:refs/heads/$BRANCH"
          jq '{title, body: .marked_body, head: env.BRANCH, base: env.BASE, draft: true}' "$RUNNER_TEMP/work/pull.json" |
            gh api "repos/$GITHUB_REPOSITORY/pulls" --input - --jq .html_url >> "$GITHUB_STEP_SUMMARY"
