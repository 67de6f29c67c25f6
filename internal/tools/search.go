package tools

import "porthole"

// Searching returns the search tool.
func Searching() []Tool {
	return []Tool{{
		Name: "search",
		Description: "Search the web and saved pages. Open a result's reference to get the lines that answer the query. " +
			"count: up to 20. recency: days. offline: saved pages only.",
		Schema: object(map[string]Schema{
			"query": text, "count": integer, "domains": {Type: "array", Items: &text}, "recency": integer, "offline": boolean,
		}, "query"),
		ReadOnly: true,
		run:      calling((*porthole.Browser).Search, func(r *porthole.Results) string { return r.Text }),
	}}
}
