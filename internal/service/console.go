package service

import "context"

func (s *Service) addConsole(context.Context) error { return nil }
