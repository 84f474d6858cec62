"""What each part of the page is given to show."""
