import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "./Button";
import { EmptyState } from "./status";

interface ErrorBoundaryProps {
  /** The subject of the fallback message, such as "This node". */
  name: string;
  /** A change of this value clears the error and renders `children` again. */
  resetKey?: string;
  children: ReactNode;
}

/** Shows a fallback message if `children` throw while rendering, so that the rest of the studio stays mounted. */
export class ErrorBoundary extends Component<ErrorBoundaryProps, { hasError: boolean }> {
  override state = { hasError: false };

  static getDerivedStateFromError(): { hasError: boolean } {
    return { hasError: true };
  }

  override componentDidUpdate({ resetKey }: ErrorBoundaryProps): void {
    if (this.state.hasError && resetKey !== this.props.resetKey) this.setState({ hasError: false });
  }

  override render(): ReactNode {
    if (!this.state.hasError) return this.props.children;
    const retryButton = (
      <Button size="small" className="nodrag" onClick={() => this.setState({ hasError: false })}>
        Try again
      </Button>
    );
    return (
      <EmptyState icon={TriangleAlert} action={retryButton}>
        {this.props.name} could not be drawn. Your work is safe.
      </EmptyState>
    );
  }
}
