package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"porthole/agent"
	"porthole/internal/fault"
)

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replay FILE",
		Short:   "Repeat a task saved with do --save, without a model",
		Example: `  porthole replay order.json --param city=Oslo`,
		Args:    cobra.ExactArgs(1),
	}
	t := a.newTaskRun(cmd)
	params := cmd.Flags().StringArray("param", nil, "`NAME=VALUE` to use in place of a saved value")
	return a.steering(cmd, modelSettings[len(modelSettings)-1:], func(ctx context.Context, driver *agent.Agent, args []string) (err error) {
		r := agent.ReplayRequest{URL: t.url, Params: map[string]string{}, Approve: t.approve, OnEvent: a.printEvent}
		for _, param := range *params {
			name, value, ok := strings.Cut(param, "=")
			if r.Params[name] = value; !ok {
				return fault.New(fault.BadRequest, "write it as NAME=VALUE", "a --param has no value")
			}
		}
		if r.Saved, err = os.ReadFile(args[0]); err != nil {
			return fault.New(fault.NotFound, "give a file that do --save wrote", "%w", err)
		}
		return t.conclude(driver.Replay(ctx, r))
	})
}
