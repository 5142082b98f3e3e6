"""From results, and what people typed in adjustments.xlsx, to each student's marks. No code is run here."""
