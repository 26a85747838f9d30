package config_test

import (
	"fmt"

	"github.com/sendonce/sendonce/config"
)

func ExampleLoad() {
	environ := []string{"SENDONCE_ATTEMPTS=0", "SENDONCE_SETTLE=30"} // A program passes os.Environ().
	_, err := config.Load(environ, config.NeedDatabase)
	fmt.Println(err)
	// Output:
	// the settings need mending (see docs/reference/settings.md):
	//   SENDONCE_ATTEMPTS must be a whole number from 1 to 20
	//   SENDONCE_SETTLE needs a unit after the number: ms, s, m, h or d, as in 90s or 30d
	//   DATABASE_URL is required, such as postgres://user:password@host:5432/shop
}
