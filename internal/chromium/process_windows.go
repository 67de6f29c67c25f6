package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func passPipes(cmd *exec.Cmd, in, out *os.File) {
	handles := []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	for _, handle := range handles {
		_ = syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT) // Start reports a bad handle
	}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
}

func kill(p *os.Process) { _ = p.Kill() }

func isRunning(pid int) bool {
	p, err := os.FindProcess(pid)
	return err == nil && p.Release() == nil
}
