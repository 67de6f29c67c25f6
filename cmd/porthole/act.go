package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"porthole"
	"porthole/internal/daemon"
)

var liveSettings = []setting{
	{"js", "`when` reading renders a page in Chromium: auto, always or never (default auto)"},
	{"chromium", "`path` of Chromium, Chrome or Edge (default: looked for)"},
	{"attach", "debugging `URL` of a running browser to open tabs in"},
	{"profile", "`name` of a browser profile whose cookies are kept"},
	{"tab-idle", "`time` after which an unused tab is closed (default 15m)"},
	{"uploads", "`folder` whose files may be uploaded"},
	{"secrets", "`NAME=ORIGIN` of each value, in PORTHOLE_SECRET_NAME, that may be typed"},
}

// headedFlag is a setting too, but takes no value.
func headedFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("headed", false, "show the browser's window, so that you can log in")
}

func (a *app) liveCommands() []*cobra.Command {
	var r porthole.ActRequest
	act := &cobra.Command{
		Use:   "act REF STEP...",
		Short: "Click, type and scroll in a live tab",
		Long: `Take steps in a tab that "open --live" opened, and show what changed. A step is one of:

  click ID [double|right|shift|control]    click WORDS       hover ID|WORDS
  type ID TEXT       type ID secret=NAME   select ID OPTION  press [ID] KEY...
  scroll [ID] [down|up|left|right|top|bottom|all]            drag ID ID|DX,DY
  paste [ID] TEXT    paste [ID] from=REF:L8-L12              upload ID FILE
  wait [SECONDS|WORDS]                     accept [TEXT]     dismiss
  goto URL           back                  tab [NUMBER]      screenshot        close

In the text of paste, \t and \n part cells and rows.`,
		Example: `  porthole open --live https://shop.example
  porthole act turn0view0 'type 4 red kettle' 'click 7'`,
		Args: cobra.MatchAll(cobra.MinimumNArgs(2), func(_ *cobra.Command, args []string) (err error) {
			r.Ref, r.Steps = args[0], make([]porthole.Step, len(args)-1)
			for i := 0; i < len(r.Steps) && err == nil; i++ {
				r.Steps[i], err = parseStep(args[i+1])
			}
			return err
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.inBackground(func(ctx context.Context, o porthole.Options) error {
			result, err := daemon.Act(ctx, o, r)
			if result == nil {
				return err
			}
			return cmp.Or(a.printReply(result, result.Text), err)
		}),
	}
	sizeFlag(act, &r.Size)
	keep := &cobra.Command{
		Use: daemon.Command, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return daemon.Serve(cmd.Context(), args[0]) },
	}
	return []*cobra.Command{a.printing(act), keep}
}

// inBackground makes a command's action from one that passes the settings on to the process that keeps tabs.
func (a *app) inBackground(action func(context.Context, porthole.Options) error) func(*cobra.Command, []string) error {
	var options porthole.Options
	return a.browsingWith(func(o *porthole.Options) { o.Typed = true; options = *o },
		func(ctx context.Context, _ *porthole.Browser, _ []string) error { return action(ctx, options) })
}

var (
	leadingID    = regexp.MustCompile(`^ *(\d{1,9})(?: |$)`)
	cellsAndRows = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n")
)

// parseStep reads a verb, an id if the verb takes one, and the rest as its text.
func parseStep(text string) (s porthole.Step, err error) {
	s.Do, s.Text, _ = strings.Cut(strings.TrimLeft(text, " "), " ")
	if s.Do = strings.ToLower(s.Do); !slices.Contains(porthole.Verbs(), s.Do) {
		return s, fmt.Errorf("%.20q is no verb; put each step in quotes, as in 'click 7'", s.Do)
	}
	takeID := func() (id int) {
		if parts := leadingID.FindStringSubmatch(s.Text); parts != nil {
			id, _ = strconv.Atoi(parts[1])
			s.Text = s.Text[len(parts[0]):]
		}
		return id
	}
	switch s.Do {
	case "wait", "accept", "goto":
	case "press":
		if strings.Contains(strings.TrimSpace(s.Text), " ") { // or else a digit is the key
			s.ID = takeID()
		}
	case "drag":
		s.ID = takeID()
		if s.Text = strings.TrimPrefix(s.Text, "to "); !strings.ContainsAny(s.Text, ", ") {
			s.To = takeID()
		}
	default:
		s.ID = takeID()
	}
	if name, ok := strings.CutPrefix(s.Text, "secret="); ok && s.Do == "type" {
		s.Text, s.Secret = "", name
	} else if citation, ok := strings.CutPrefix(s.Text, "from="); ok && s.Do == "paste" {
		s.Text, s.From = "", citation
	} else if s.Do == "paste" {
		s.Text = cellsAndRows.Replace(s.Text)
	}
	return s, nil
}
