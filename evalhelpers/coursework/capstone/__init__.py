"""The capstone: messy tables whose truth is known, and the judging of claims about them."""
