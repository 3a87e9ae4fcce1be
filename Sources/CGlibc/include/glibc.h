/// The program's arguments, ended by a null pointer.
char **pw_arguments(void);
