interface Props {
  label: string;
  value: string;
  onSearch(text: string): void;
}

export const SearchBox = ({ label, value, onSearch }: Props) => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    value={value}
    onInput={(event) => onSearch(event.currentTarget.value)}
  />
);
