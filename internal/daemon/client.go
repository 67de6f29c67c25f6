// Package daemon keeps the command line's live tabs in a background process between commands.
package daemon

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"porthole"
	"porthole/internal/fault"
)

// Command is the hidden command that runs [Serve]. Its argument is the socket.
const Command = "keep-tabs"

const startWait = 10 * time.Second

// A request is an Open or an Act, with the settings of the command that makes it.
type request struct {
	Options porthole.Options
	Access  porthole.Access
	Open    *porthole.OpenRequest
	Act     *porthole.ActRequest
}

type reply struct {
	Result *porthole.ActResult
	Error  *fault.Error
}

// Open is [porthole.Browser.Open] in the background process, which it starts if need be.
func Open(ctx context.Context, o porthole.Options, r porthole.OpenRequest) (*porthole.Window, error) {
	result, err := call(ctx, request{Options: o, Open: &r})
	if err != nil {
		return nil, err
	}
	return &result.Window, nil
}

// Act is [porthole.Browser.Act] in the background process.
func Act(ctx context.Context, o porthole.Options, r porthole.ActRequest) (*porthole.ActResult, error) {
	return call(ctx, request{Options: o, Act: &r})
}

func call(ctx context.Context, r request) (_ *porthole.ActResult, err error) {
	r.Access, r.Options.Live.Access, r.Options.Search = r.Options.Live.Access, porthole.Access{}, porthole.SearchOptions{}
	if r.Options.Home, err = r.Options.Folder(); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, r.Options.Home)
	var answer reply
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		if err = json.NewEncoder(conn).Encode(r); err == nil {
			err = json.NewDecoder(conn).Decode(&answer)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, fault.New(fault.Canceled, "look at the tab to see how far it got", "the call was stopped")
	case err != nil:
		return nil, fault.New(fault.BrowserFailed, "try again", "the process that keeps tabs did not answer: %w", err)
	case answer.Error != nil:
		return answer.Result, answer.Error
	}
	return answer.Result, nil
}

func connect(ctx context.Context, home string) (net.Conn, error) {
	socket, err := socketFor(home)
	if err != nil {
		return nil, err
	}
	conn, err := net.Dial("unix", socket)
	if err == nil {
		return conn, nil
	}
	if err := start(socket); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(startWait); err != nil && ctx.Err() == nil && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		conn, err = net.Dial("unix", socket)
	}
	return conn, err
}

// socketFor names a socket in a folder that only this user can enter. It is not in the store's
// folder, whose path may be too long for a socket.
func socketFor(home string) (string, error) {
	hash := sha256.Sum256(fmt.Append(nil, home, porthole.Version))
	folder := filepath.Join(os.TempDir(), fmt.Sprintf("porthole-%d", os.Getuid()))
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !isPrivate(info) {
		return "", fmt.Errorf("%s is not a folder of this user's alone", folder)
	}
	return filepath.Join(folder, fmt.Sprintf("%x", hash[:8])), nil
}

func start(socket string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, Command, socket)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PORTHOLE_") })
	cmd.Dir, cmd.SysProcAttr = os.TempDir(), detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
