package tools

import (
	"encoding/json"
	"testing"

	"porthole/internal/tokens"
)

func TestActingToolsFitTheirBudget(t *testing.T) {
	offered := append(Searching(), Acting()...)
	schema, err := json.Marshal(offered)
	if size := tokens.Count(string(schema)); err != nil || len(offered) != 6 || size > 1000 {
		t.Errorf("%d tools take %d tokens (%v)", len(offered), size, err)
	}
	if _, offers := Reading()[0].Schema.Properties["live"]; offers {
		t.Error("live is offered without act")
	}
}
