name: Fairdeal
description: Grade a submission, annotate its lines, and keep the HTML report.
inputs:
  rubric:
    description: The rubric. Check it out from a place that the student cannot change.
    required: true
  submission:
    description: The folder to grade.
    default: .
  out:
    description: Where the report and results.json go.
    default: grade-report
  fail-under:
    description: Fail if the score is lower than this, or needs review.
    default: ""
outputs:
  score:
    description: The points earned.
    value: ${{ steps.grade.outputs.score }}
  status:
    description: graded, or review when a person must look.
    value: ${{ steps.grade.outputs.status }}
  artifact:
    description: The name of the artifact that holds the report.
    value: ${{ steps.grade.outputs.artifact }}
runs:
  using: composite
  steps:
    - name: Install Fairdeal
      shell: bash
      env:
        RUBRIC: ${{ inputs.rubric }}
      run: |
        python3 -I -m venv "$RUNNER_TEMP/fairdeal"
        "$RUNNER_TEMP/fairdeal/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[cpp,java,notebook]"
        needs="$(dirname "$RUBRIC")/requirements.txt"
        [ ! -f "$needs" ] || "$RUNNER_TEMP/fairdeal/bin/pip" install --quiet --requirement "$needs"
    - name: Grade
      id: grade
      shell: bash
      env:
        RUBRIC: ${{ inputs.rubric }}
        SUBMISSION: ${{ inputs.submission }}
        OUT: ${{ inputs.out }}
        FAIL_UNDER: ${{ inputs.fail-under }}
      run: |
        # GitHub's own runners are thrown away after the job, so unconfined code can harm little.
        [ "${RUNNER_ENVIRONMENT:-}" = self-hosted ] || export FAIRDEAL_ALLOW_UNCONFINED=1
        status=0
        "$RUNNER_TEMP/fairdeal/bin/grade" --rubric "$RUBRIC" --out "$OUT" \
          ${FAIL_UNDER:+--fail-under "$FAIL_UNDER"} -- "$SUBMISSION" || status=$?
        # After a higher status, any report in that folder is from an earlier step.
        [ "$status" -le 1 ] || exit "$status"
        # The artifact is named after its file, and no two in a workflow run may share a name.
        label=$(printf %.60s "$(basename -- "$SUBMISSION")" | LC_ALL=C tr -c 'A-Za-z0-9_' -)
        name=$(echo "report-$label-$(od -An -N4 -tx4 /dev/urandom | tr -d ' ').html" | tr -s -)
        cp -- "$OUT/report.html" "$RUNNER_TEMP/$name"
        echo "artifact=$name" >> "$GITHUB_OUTPUT"
        exit "$status"
    - name: Keep the report
      if: always() && steps.grade.outputs.artifact != ''
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        path: ${{ runner.temp }}/${{ steps.grade.outputs.artifact }}
        archive: false
