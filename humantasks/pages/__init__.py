"""What a business user sees. Views call the same services as REST does."""
