//! A host inside winit's event loop. The window's title shows the light's state.

use std::sync::Arc;
use std::task::{Wake, Waker};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};
use xactor::{ActorRef, Host, Machine, Next};
use xactor_loops::{Light, Msg};

struct WakeLoop(EventLoopProxy<()>);

impl Wake for WakeLoop {
    fn wake(self: Arc<Self>) {
        // It fails only when the loop has ended.
        let _ = self.0.send_event(());
    }
}

struct App {
    host: Host<Msg>,
    light: ActorRef<Light>,
    waker: Waker,
    window: Option<Window>,
    shown: String,
}

impl ApplicationHandler for App {
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let clock = self.host.clock();
        event_loop.set_control_flow(match self.host.step(clock.now(), &self.waker) {
            Next::Now => ControlFlow::Poll,
            Next::At(deadline) => ControlFlow::wait_duration(clock.until(deadline)),
            Next::WhenWoken => ControlFlow::Wait,
            Next::Never => return event_loop.exit(),
        });
        self.show();
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.window =
            Some(event_loop.create_window(Window::default_attributes()).expect("a window"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            event_loop.exit();
        }
    }
}

impl App {
    fn show(&mut self) {
        let light = self.host.scheduler().logic::<Machine<Light>>(self.light);
        let title =
            light.map(|light| format!("{:?}", light.state())).filter(|title| *title != self.shown);
        if let (Some(window), Some(title)) = (&self.window, title) {
            window.set_title(&title);
            self.shown = title;
        }
    }
}

fn main() -> Result<(), winit::error::EventLoopError> {
    let event_loop = EventLoop::new()?;
    let waker = Waker::from(Arc::new(WakeLoop(event_loop.create_proxy())));
    let (host, light) = xactor_loops::host();
    event_loop.run_app(&mut App { host, light, waker, window: None, shown: String::new() })
}
