"""Picks a student's last attempt, in an export that has all of them."""

from plyground_app.submissions.exports import Upload
from plyground_common.errors import SpecError
from plyground_common.wording import count


def last_attempt(uploads: list[Upload]) -> tuple[list[Upload], list[str]]:
    """Return the uploads that count, and a note if there are others."""
    numbers = {upload.parsed.attempt: upload.parsed.upload_number for upload in uploads}
    if len(numbers) == 1:
        return uploads, []
    if not all(numbers.values()):
        names = "".join(sorted({f"\n  {upload.member.parts[0]}" for upload in uploads}))
        raise SpecError(
            f"It is not clear which of these attempts is the last:{names}\n"
            "Download the export with the platform set to English, or delete the earlier attempts."
        )
    last = max(numbers, key=lambda attempt: numbers[attempt])
    note = f"The attempt of {last} counts, and not the {count(len(numbers) - 1, 'earlier one')}."
    return [upload for upload in uploads if upload.parsed.attempt == last], [note]
