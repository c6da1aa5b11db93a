"""What every app uses: errors, the work queue, storage, charts, styles and the audit trail."""
