name: expense-report
land: auto
budget: { budget_tokens: 2000000 }
checks:
  - node --test
tasks:
  - key: csv
    title: Parse CSV
    description: Write src/csv.js, exporting parseCsv(text), as test/csv.test.js describes.
    checks:
      - node --test test/csv.test.js

  - key: money
    title: Handle money
    description: Write src/money.js, exporting toCents(text) and formatCents(cents), as test/money.test.js describes.
    verified: true
    checks:
      - node --test test/money.test.js

  - key: report
    title: Total the expenses by category
    after: [csv, money]
    description: Write src/report.js, exporting report(csvText), on top of the CSV and money modules.
    checks:
      - node --test
      - semantic: The report uses the CSV and money modules, and repeats neither

  - key: sample
    title: Write the March report
    after: report
    run: node src/cli.js expenses.csv > march.txt
    checks:
      - grep -F '$1,701.84' march.txt
