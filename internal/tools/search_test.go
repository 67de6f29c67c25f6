package tools

import (
	"encoding/json"
	"testing"

	"porthole/internal/tokens"
)

func TestSearchToolIsSmall(t *testing.T) {
	tool := Searching()[0]
	schema, err := json.Marshal(tool.Schema)
	if n := tokens.Count(tool.Name + " " + tool.Description + string(schema)); err != nil || n > 130 {
		t.Errorf("%d tokens, %v", n, err)
	}
}
