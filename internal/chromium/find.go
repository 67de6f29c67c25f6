package chromium

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"porthole/internal/fault"
)

// Find returns the program that a setting names, or else the first Chromium that is installed.
func Find(setting string) (string, error) {
	if setting != "" {
		path, err := exec.LookPath(setting)
		if err != nil {
			return "", fault.New(fault.NoBrowser, "set it to the path of Chromium, Chrome or Edge", "PORTHOLE_CHROMIUM is %q, which is not a program", setting)
		}
		return path, nil
	}
	names := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "brave-browser"}
	install := "apt install chromium"
	switch runtime.GOOS {
	case "darwin":
		install = "brew install --cask google-chrome"
		for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser"} {
			path := filepath.Join("/Applications", app+".app", "Contents", "MacOS", app)
			names = append(names, path, filepath.Join(os.Getenv("HOME"), path))
		}
	case "windows":
		install = "winget install Google.Chrome"
		for _, app := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				names = append(names, filepath.Join(os.Getenv(folder), app))
			}
		}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fault.New(fault.NoBrowser, "install Chromium or Chrome ("+install+"), or set PORTHOLE_CHROMIUM to its path", "no Chromium was found")
}
