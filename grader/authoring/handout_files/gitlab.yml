grade:
  image: python:$python
  timeout: 15 minutes
  script:
${on_gitlab}    - python .fairdeal --fail-under $points --junit grade-report/junit.xml
  artifacts:
    when: always
    paths:
      - grade-report/report.html
    reports:
      junit: grade-report/junit.xml
