package fault

// SearchFailed is given when no back end of a search answers.
const SearchFailed Code = "search_failed"
