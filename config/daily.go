package config

import (
	"cmp"
	"errors"
	"strings"

	"github.com/sendonce/sendonce/internal/names"
)

// noDailyLimit stands for a brand's "daily_limit: off", which overrides SENDONCE_DAILY_LIMIT.
const noDailyLimit = -1

func (c *Config) dailyLimit() setting {
	return setting{
		name: "SENDONCE_DAILY_LIMIT", fallback: off, read: into(&c.DailyLimit, dailyLimit),
		meaning: "[The most messages](../integrate/customers.md#the-daily-limit) that each brand sends in 24 hours.",
		advice:  "Set it well above your busiest day, or notices expire while they wait.",
	}
}

func dailyLimit(value string) (int, error) {
	if strings.EqualFold(value, off) {
		return noDailyLimit, nil
	}
	limit, err := whole(1, 1_000_000_000)(value)
	if err != nil {
		return 0, errors.New(err.Error() + ", or off")
	}
	return limit, nil
}

// DailyLimits returns the most messages in 24 hours, for each brand that has a limit.
func (c Config) DailyLimits() map[string]int {
	own := map[string]int{names.Default: 0}
	for _, brand := range c.Brands {
		own[brand.Name] = brand.DailyLimit
	}
	limits := map[string]int{}
	for brand, limit := range own {
		if limit = cmp.Or(limit, c.DailyLimit); limit > 0 {
			limits[brand] = limit
		}
	}
	return limits
}
