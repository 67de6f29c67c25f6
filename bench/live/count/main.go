// Count prints the number of o200k_base tokens in each JSON string on its input.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"porthole/internal/tokens"
)

func main() {
	input := json.NewDecoder(os.Stdin)
	for text := ""; input.Decode(&text) == nil; {
		fmt.Println(tokens.Count(text))
	}
}
