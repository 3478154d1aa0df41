/** Where `display` sends its values. A kernel takes it over. */
export const screen = { show: (value: unknown): void => console.log(value) };
