package daemon

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"
)

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}

// isPrivate holds of any folder in the user's own temporary folder, whose access list it inherits.
func isPrivate(fs.FileInfo) bool { return true }
